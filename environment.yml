# From the root of a clone: micromamba create -f environment.yml
name: loopr-lab
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - git
  - anywidget>=0.9
  - beautifulsoup4>=4.13
  - filelock>=3.16
  - ipywidgets>=8.1
  - jupyterlab>=4.4
  - markdown-it-py>=3
  - matplotlib-base>=3.10
  - nbclient>=0.10
  - nbformat>=5.10
  - nbval>=0.11
  - numpy>=2
  - pandas>=2.3
  - platformdirs>=4
  - psutil>=7
  - pytest>=9
  - python-dateutil>=2.9
  - python-dotenv>=1.1
  - scipy>=1.15
  - pip
  - pip:
      - detect-secrets>=1.5
      - .  # and Polars and python-calamine, which are too old on conda-forge
