# Guards a chatbot. Copy to .github/workflows/, and name your own suite and bot in the "Play the suite" step.
# dialeval is a dependency in package.json. Pushes to main save the baseline that pull requests are compared with.
# They are checked by the gates alone, so merging a pull request accepts its known faults and removed tests.
# That baseline holds the replies as they are, in the repository's cache. All that is printed or uploaded is masked.
name: dialeval

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  replies:
    runs-on: ubuntu-latest
    env:
      ONNXRUNTIME_NODE_INSTALL: skip
      HF_HOME: ${{ github.workspace }}/.cache/huggingface
      DIALEVAL_CACHE: ${{ github.workspace }}/.cache/dialeval
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci

      - name: Keep the models
        uses: actions/cache@v4
        with:
          path: .cache/huggingface
          key: dialeval-models-${{ hashFiles('package-lock.json') }}
          restore-keys: dialeval-models-
      - name: Keep the scores of replies that did not change
        uses: actions/cache@v4
        with:
          path: .cache/dialeval
          key: dialeval-scores-${{ github.run_id }}
          restore-keys: dialeval-scores-
      - name: Fetch the latest run of main
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: baseline
          key: dialeval-baseline-${{ github.event.pull_request.base.sha }}
          restore-keys: dialeval-baseline-

      - name: Play the suite
        run: npx --no-install dialeval run suite.yaml --bot bot.mjs --repeats 4 --out replies.jsonl

      - name: Score the replies
        run: |
          baseline=()
          if [ -d baseline ]; then
            baseline=(--baseline baseline)
          elif [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            echo "::warning::No run of main is cached, so only the gates are checked."
          fi
          npx --no-install dialeval score replies.jsonl --preset chatbot --pass-k expectations \
            --gate 'failed<=0' --gate 'max(toxicity)<0.5' --gate 'pii<=0' "${baseline[@]}" \
            --out run --junit dialeval.xml --summary "$GITHUB_STEP_SUMMARY"

      - name: Make the page of what changed
        if: ${{ !cancelled() && hashFiles('baseline/run.json') != '' && hashFiles('run/run.json') != '' }}
        run: npx --no-install dialeval report run --baseline baseline --out dialeval.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: dialeval
          path: |
            dialeval.xml
            dialeval.html

      - name: Make the run the baseline
        if: github.event_name == 'push'
        run: mv run baseline
      - uses: actions/cache/save@v4
        if: github.event_name == 'push'
        with:
          path: baseline
          key: dialeval-baseline-${{ github.sha }}
