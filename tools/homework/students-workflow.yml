name: site

on:
  push:
    branches: [main]

permissions:
  contents: write

jobs:
  # The site's Colab buttons open the notebooks on the gh-pages branch.
  publish:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install -r requirements.txt
      - run: jupyter-book build . --warningiserror
      - run: bash tools/publish.sh _build/html
