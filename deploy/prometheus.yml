global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [/etc/prometheus/alerts.yml]

# Until this names your Alertmanager, alerts show on the dashboard and wake nobody.
# Route them by some way other than Handbell.
# alerting:
#   alertmanagers:
#     - static_configs:
#         - targets: ["alertmanager.example.com:9093"]

scrape_configs:
  - job_name: handbell
    # By DNS, so that `--scale worker=3` gives three targets.
    dns_sd_configs:
      - {names: [worker], type: A, port: 9191, refresh_interval: 15s}
