name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      # Fails, rather than falling back to local servers, if the engine does not answer.
      COUNTERSIGN_TEST_SERVERS: containers
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-python@v6
        with: {python-version: "3.11"}
      - run: make test

  deploy:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      COMPOSE_FILE: deploy/compose.yaml
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-python@v6
        with: {python-version: "3.11"}
      - run: make test-alone
      - run: .venv/bin/countersign deploy init
      - run: docker compose --profile tools build
      - run: docker compose up --wait --wait-timeout 300
      - name: Take one turn through the containers
        run: docker compose run --rm -T cli ask "Hello" --json | jq --exit-status '.outcome == "smalltalk"'
      - name: Back up, and restore into empty volumes
        run: |
          docker compose run --rm -T cli reviewers add ci --role lead > /dev/null
          deploy/backup.sh "$RUNNER_TEMP/backup"
          docker compose down --volumes
          docker compose run --rm -T release
          deploy/restore.sh "$RUNNER_TEMP/backup"
          docker compose up --wait --wait-timeout 300
          docker compose run --rm -T cli audit verify --json | jq --exit-status '.entries > 0 and .problems == []'
      - if: failure()
        run: docker compose logs --no-color
