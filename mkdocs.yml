site_name: tombola
site_description: A Monte Carlo engine for SIMD CPUs and CUDA GPUs
site_dir: build/site
use_directory_urls: false
hooks: [tools/docs/examples.py]
not_in_nav: /configs/
extra_css: [site.css]

theme:
  name: material
  font: false  # The site loads nothing from other hosts.
  icon:
    logo: material/dice-multiple
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]

markdown_extensions:
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Getting started:
      - Overview: index.md
      - installing.md
      - tutorial.md
      - gallery.md
  - Writing a model:
      - experiments.md
      - inputs.md
      - data.md
      - formulas.md
      - arrays.md
      - loops.md
      - Roots, integrals and ODEs: solvers.md
      - Your own simulator: outside.md
      - debugging.md
  - Getting answers:
      - outputs.md
      - error-bars.md
      - samplers.md
      - derived-outputs.md
      - sweeps.md
      - derivatives.md
      - sensitivity.md
      - rare.md
      - enumeration.md
  - Analysing data:
      - permutation-tests.md
      - contingency-tables.md
      - bootstrap.md
      - regression.md
  - Running and extending:
      - python.md
      - devices.md
      - long-runs.md
      - plugins.md
      - library.md
  - Reference:
      - Built-in names: reference.md
      - commands.md
      - results.md
      - performance.md
      - architecture.md
