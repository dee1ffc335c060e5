title: Is It Really Better?
author: The truegain contributors
copyright: "2026"
logo: book/_static/logo.svg
only_build_toc_files: true
exclude_patterns: [".*", benchmarks, data, dist, docs, lab, notebooks, src, tests, README.md]

# `make book` executes the chapters with papermill before Jupyter Book sees them.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  favicon: book/_static/logo.svg

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: truegain.tex

sphinx:
  recursive_update: true
  config:
    # Listed in full to leave out Jupyter Book's live kernels, which need a network.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments  # unused, but Jupyter Book sets its option
      - sphinx_copybutton
      - sphinx_exercise
      - sphinx_external_toc
      - sphinx_multitoc_numbering
      - sphinx_proof
      - sphinx_togglebutton
      - sphinx-mathjax-offline
      - sphinxcontrib.bibtex
      - truegain.publishing.extension
    language: en
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: literal
    napoleon_attr_annotations: false
    napoleon_use_ivar: true
    python_use_unqualified_type_names: true
    toc_object_entries: false
    exercise_style: solution_follow_exercise
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    numfig_format:
      figure: Figure %s
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_static_path: [book/_static]
    # Only what can be run has a copy button, and it leaves out an example's prompts and output.
    copybutton_selector: "div:not(.output, .highlight-text) > div.highlight > pre"
    copybutton_exclude: .linenos, .gp, .go
    html_use_index: false
    html_domain_indices: false
    html_theme_options:
      # Otherwise the theme shows two search bars and a menu that does not open on phones.
      navbar_persistent: []
      logo:
        text: Is It Really Better?
        alt_text: Home
    latex_additional_files: [book/print/truegain.sty]
    latex_domain_indices: false
    latex_logo: null
    latex_table_style: [booktabs]
    latex_toplevel_sectioning: chapter
    latex_use_xindy: false
    latex_elements:
      papersize: a4paper
      pointsize: 11pt
      extraclassoptions: oneside,openany
      babel: '\usepackage[british]{babel}'
      fncychap: ""
      makeindex: ""
      printindex: ""
      fontpkg: |
        \usepackage{unicode-math}
        \setmainfont{texgyrepagella}[Extension=.otf, UprightFont=*-regular, ItalicFont=*-italic,
          BoldFont=*-bold, BoldItalicFont=*-bolditalic]
        \setmathfont{texgyrepagella-math.otf}
        \setmonofont{DejaVuSansMono}[Extension=.ttf, ItalicFont=*-Oblique, BoldFont=*-Bold,
          BoldItalicFont=*-BoldOblique, Scale=0.84]
      sphinxsetup: >-
        hmargin=2.7cm, vmargin=2.8cm, TitleColor={gray}{0}, InnerLinkColor={HTML}{0B5F96},
        OuterLinkColor={HTML}{0B5F96}, pre_background-TeXcolor={HTML}{F6F5F1}, pre_border-width=0pt,
        pre_border-TeXcolor={HTML}{DCD9D2}, pre_border-radius=0pt, pre_padding=5pt, verbatimforcewraps,
        verbatimhintsturnover=false
      preamble: '\usepackage{truegain}'
