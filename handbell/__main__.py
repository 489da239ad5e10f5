from handbell.cli import main

main()
