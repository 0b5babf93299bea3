project:
  type: book
  output-dir: _docs

book:
  title: Principal components regression
  search: true
  page-navigation: true
  sidebar:
    collapse-level: 1
  chapters:
    - index.ipynb
    - part: "Part I: PCR on your data"
      chapters:
        - regression/01_pcr.ipynb
        - regression/02_shrinkage.ipynb
        - regression/03_filters.ipynb
        - regression/04_choosing.ipynb
        - crossval/08_leave_one_out.ipynb
        - regression/05_caveat.ipynb
        - regression/06_intervals.ipynb
        - regression/07_outliers.ipynb
        - regression/08_jackknife.ipynb
        - regression/09_unlabeled.ipynb
        - regression/10_estimators.ipynb
    - part: "Part II: How many components, in theory"
      chapters:
        - risk/01_model.ipynb
        - risk/02_descent.ipynb
        - risk/03_below.ipynb
        - risk/04_above.ipynb
        - risk/05_regimes.ipynb
        - risk/06_general.ipynb
        - risk/07_finite.ipynb
        - risk/08_sample.ipynb
        - risk/09_estimated.ipynb
        - risk/10_curves.ipynb
    - part: "Guides and reference"
      chapters:
        - guides/01_calibration.ipynb
        - guides/02_coming_from.ipynb
        - guides/03_experiments.ipynb
        - guides/04_large_data.ipynb
        - guides/05_speed.ipynb
        - guides/06_limits.ipynb
        - guides/07_symbols.ipynb
        - guides/08_api.ipynb
    - part: "Inside the package"
      chapters:
        - core/01_checks.ipynb
        - core/02_inputs.ipynb
        - core/03_work.ipynb
        - core/04_svd.ipynb
        - core/05_secular.ipynb
        - core/06_lanczos.ipynb
        - core/07_eigen.ipynb
        - core/08_min_norm.ipynb
        - crossval/01_table.ipynb
        - crossval/02_folds.ipynb
        - crossval/03_summaries.ipynb
        - crossval/04_fit.ipynb
        - crossval/05_held_out.ipynb
        - crossval/06_streaming.ipynb
        - crossval/07_batches.ipynb
        - crossval/09_routes.ipynb
        - crossval/10_dask.ipynb
        - regression/11_path.ipynb
        - regression/12_base.ipynb
        - regression/13_record.ipynb
        - regression/14_report.ipynb
        - regression/15_data.ipynb
        - views/01_style.ipynb
        - views/02_plots.ipynb
        - views/03_risk_plots.ipynb
        - views/04_svg.ipynb
        - views/05_explorable.ipynb
        - views/06_explore_regression.ipynb
        - views/07_explore_risk.ipynb
        - views/08_demo.ipynb

format:
  html:
    theme: [cosmo, theme.scss]
    toc: false
    grid:
      sidebar-width: 280px
      body-width: 860px
      margin-width: 40px
    number-depth: 2
    code-overflow: scroll
    html-math-method:
      method: katex
      url: /katex/
