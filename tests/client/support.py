from pathlib import Path

from handbell_client import Handbell

CHECKOUT = Path(__file__).parents[2]
CLIENT = CHECKOUT / "clients" / "python"


def client_of(url, key="a-key", **options):
    return Handbell(url, key, trust_env=False, verify=False, **options)


def tell(client, text="hello", person="ana", **fields):
    """Puts a notice in a person's inbox, and returns its id."""
    result = client.send("personal", to=[{"person": person}], data={"text": text}, **fields)
    return result["notices"][0]["id"]
