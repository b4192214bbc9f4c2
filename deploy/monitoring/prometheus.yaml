# For the cluster of ../compose.yaml, from a container on the network tailrace_default. Give each cluster a job of its own.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: tailrace
    static_configs:
      - targets: [controller-1:9290, controller-2:9290, broker-1:9290, broker-2:9290, broker-3:9290]
