# For an app's own repository, as .github/workflows/rlft-review.yml. It needs no Google credentials.
name: rlft review

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: head
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      # The cdktf command looks for Terraform even to synthesize.
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - name: Synthesize the base
        working-directory: base
        run: npm ci && npx cdktf synth
      - name: Review the change
        working-directory: head
        run: |
          npm ci && npx cdktf synth
          npx rlft review --against ../base/cdktf.out --format markdown > ../review.md
          cat ../review.md >> "$GITHUB_STEP_SUMMARY"
      # A pull request from a fork may not comment; its review is in the run's summary.
      - name: Post it
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        run: |
          head -c 65000 review.md | gh pr comment "$PULL_REQUEST" --body-file - --edit-last --create-if-none
