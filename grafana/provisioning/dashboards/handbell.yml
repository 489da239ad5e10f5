apiVersion: 1
providers:
  - name: Handbell
    type: file
    options:
      path: /etc/grafana/dashboards
