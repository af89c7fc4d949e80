# For a scrape job named `moodtide`, on the port given to each service's --metrics-port.
groups:
  - name: moodtide
    rules:
      - alert: MoodtideServiceDown
        expr: up{job="moodtide"} == 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} is not running" }
      - alert: MoodtideComponentUnhealthy
        expr: min by (component) (moodtide_component_healthy) == 0
        for: 10m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.component }} is failing or overdue: run moodtide status" }
      - alert: MoodtideWorkersBehind
        expr: max(moodtide_lag_seconds) > 300
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Posts wait over five minutes in Kafka: add workers" }
      - alert: MoodtideDeadLetters
        expr: sum(increase(moodtide_dead_letters_total[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: "Messages could not be decoded: run moodtide dead-letters" }
      - alert: MoodtideManyRejects
        expr: >-
          sum(rate(moodtide_records_total{outcome="rejected"}[30m]))
          > 0.05 * sum(rate(moodtide_records_total[30m]))
        for: 30m
        labels: { severity: warning }
        annotations: { summary: "Over 5% of records are rejected: run moodtide ledger --detail" }
      - alert: MoodtideBudgetSpent
        expr: min(moodtide_budget_posts_left) < 10
        labels: { severity: warning }
        annotations: { summary: "Collection has stopped for the month" }
