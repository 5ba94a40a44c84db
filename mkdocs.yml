site_name: gcas
site_description: Automatic ground collision avoidance, in simulation
use_directory_urls: false

theme:
  name: readthedocs
  highlightjs: false
  navigation_depth: 2
extra_css: [style.css]

# validation.md holds these tables.
exclude_docs: measured/

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.superfences
  - pymdownx.highlight:
      noclasses: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            show_labels: false
            show_attribute_values: false
            show_if_no_docstring: true
            inherited_members: true
            members_order: source
            filters: ["!^_", "!^model_config$", "!^result_class$"]
            docstring_section_style: list

nav:
  - Home: index.md
  - Start:
      - install.md
      - tutorial.md
  - Guides:
      - scenarios.md
      - reports.md
      - terrain.md
      - comparing.md
      - studies.md
      - missions.md
      - search.md
      - own-parts.md
      - own-predictor.md
      - training.md
      - agents.md
      - aircraft.md
      - replay.md
      - forecasting.md
      - papers.md
  - How it works:
      - architecture.md
      - predictors.md
  - Reference:
      - validation.md
      - reference/terms.md
      - reference/commands.md
      - reference/keys.md
      - reference/study-keys.md
      - reference/flights.md
      - reference/results.md
      - reference/terrain-files.md
      - reference/tracks.md
      - reference/profiles.md
      - reference/optimisers.md
      - reference/api.md
      - reference/contributing.md
