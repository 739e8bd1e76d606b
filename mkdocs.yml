site_name: Guiñote
strict: true
use_directory_urls: false
hooks: [docs/hooks.py]
watch: [README.md, CHANGELOG.md]
dev_addr: 127.0.0.1:8001 # the table has 8000

# Paths are the repository's. A page in docs/ that is not listed here fails the build.
nav:
  - Start:
      - Overview: README.md
      - docs/installing.md
      - docs/rules.md
      - docs/measurements.md
      - CHANGELOG.md
  - Train:
      - docs/start/train.md
      - docs/training.md
      - docs/environments.md
      - docs/observation.md
      - docs/networks.md
      - docs/algorithms.md
      - docs/openspiel.md
      - docs/gpu.md
      - docs/cluster.md
  - Evaluate:
      - docs/start/evaluate.md
      - docs/agents.md
      - docs/strength.md
      - docs/exploitability.md
      - docs/search.md
      - docs/records.md
      - docs/analysis.md
  - Embed:
      - docs/start/embed.md
      - docs/positions.md
      - docs/javascript.md
      - docs/game.md
      - docs/policy-format.md
      - docs/levels.md
  - Play:
      - docs/start/play.md
      - docs/table.md
      - docs/playing.md
      - docs/notation.md
      - docs/hosting.md
  # Each of these is written from the `__all__` of the module that it names.
  - Reference:
      - reference/guinote_env.md
      - reference/guinote_agents.md
      - reference/guinote_train.md
      - reference/guinote_train.algorithms.md
      - reference/guinote_table.md
  - Develop:
      - docs/architecture.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false # it would come from another host
  navigation_depth: 2

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } } # as on a forge

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, train, table, configs]
          options:
            allow_inspection: false # read the source, and import nothing
            preload_modules: [guinote_configs]
            docstring_options: { warn_missing_types: false, returns_multiple_items: false }
            docstring_section_style: list
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
