# Prometheus alert rules. They expect every service to be scraped in a job named `countersign...`.
# Replicas report the same queues, hence `max`.
groups:
  - name: countersign
    rules:
      - alert: CountersignServiceDown
        expr: up{job=~"countersign.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. See its log."
      - alert: CountersignDependencyDown
        expr: countersign_dependency_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service }} cannot use {{ $labels.dependency }}. Run `countersign doctor`."
      - alert: CountersignDeadLetters
        expr: max by (service) (countersign_dead_letters) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service }} gave up on an event. Run `countersign dead-letters list`."
      - alert: CountersignOutboxStuck
        expr: max by (service) (countersign_outbox_oldest_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service }} has events that NATS has not taken. Check NATS and its disk."
      - alert: CountersignApprovedButNotPaid
        expr: max(countersign_unpaid_approval_oldest_seconds) > 600
        labels: {severity: critical}
        annotations:
          summary: "Refunds has not acted on an approval for ten minutes. Check its log, its tickets and NATS."
      - alert: CountersignConsumerBehind
        expr: max by (service, subject) (countersign_consumer_lag) > 200
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} is behind on {{ $labels.subject }}. See its log, or add a replica."
      - alert: CountersignDeliveriesFailing
        expr: max by (service, queue) (countersign_deliveries_failing) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Calls from {{ $labels.service }} to {{ $labels.queue }} keep failing. Its log says why."
      - alert: CountersignServerErrors
        expr: |
          sum by (service) (rate(countersign_http_request_seconds_count{status=~"5..", route!="/readyz"}[5m]))
            / sum by (service) (rate(countersign_http_request_seconds_count{route!~"/readyz|/healthz|/metrics"}[5m]))
            > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 5% of requests to {{ $labels.service }} fail."
      - alert: CountersignSlowReplies
        expr: |
          histogram_quantile(0.95,
            sum by (le) (rate(countersign_http_request_seconds_bucket{route="/v1/chat"}[10m]))) > 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One reply in twenty takes over 10 s. A trace shows where."
      - alert: CountersignManyHandoffs
        expr: |
          sum(increase(countersign_turns_total{outcome="handoff"}[30m]))
            / sum(increase(countersign_turns_total[30m])) > 0.5
            and sum(increase(countersign_turns_total[30m])) > 20
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Most turns go to a person. Check the tickets' reasons."
      - alert: CountersignModelFailing
        expr: sum by (reason) (increase(countersign_model_failures_total[15m])) > 5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Calls to Claude fail ({{ $labels.reason }}), so customers are served as without a key."
      - alert: CountersignCustomerKeptWaiting
        expr: max by (kind) (countersign_waiting_oldest_seconds) > 4 * 3600
        labels: {severity: warning}
        annotations:
          summary: "The oldest {{ $labels.kind }} has waited over four hours for a person."
      - alert: CountersignTokensNearBudget
        # Four fifths of the default COUNTERSIGN_TOKENS_PER_DAY.
        expr: sum(increase(countersign_model_tokens_total[1d])) > 8e6
        labels: {severity: warning}
        annotations:
          summary: "The model has used over 8 million tokens in a day."
