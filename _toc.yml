# Each book/chapters/NAME is executed from notebooks/NAME.md, except `build`, which the pipeline writes.
format: jb-book
root: book/chapters/introduction
parts:
  - caption: The tool
    numbered: 2
    chapters:
      - file: book/chapters/betting
  - caption: Part I. What noisy labels can prove
    numbered: 2
    chapters:
      - file: book/chapters/transport
      - file: book/chapters/separation
        sections:
          - file: book/chapters/separation_broad
      - file: book/chapters/identification
      - file: book/chapters/certification
        sections:
          - file: book/chapters/budgets
      - file: book/chapters/sharper
        sections:
          - file: book/chapters/monitoring
  - caption: Part II. Where it holds, and where it breaks
    numbered: 2
    chapters:
      - file: book/chapters/experiments
        sections:
          - file: book/chapters/nous_adapter
          - file: book/chapters/mutable_state
          - file: book/chapters/minigrid
          - file: book/chapters/controls
          - file: book/chapters/witnesses
          - file: book/chapters/limitations
      - file: book/chapters/gold
      - file: book/chapters/real_noise
      - file: book/chapters/panel
  - caption: Part III. What a few human checks repair
    numbered: 2
    chapters:
      - file: book/chapters/audit
        sections:
          - file: book/chapters/audit_existing
          - file: book/chapters/audit_trials
      - file: book/chapters/fixed_set
      - file: book/chapters/own_data
  - caption: Closing
    numbered: 2
    chapters:
      - file: book/related_work
      - file: book/conclusion
  - caption: Appendices
    numbered: 1
    chapters:
      - file: book/chapters/scorecard
      - file: book/chapters/corrections
      - file: book/notation
      - file: book/chapters/api
      - file: book/chapters/build
  - caption: References
    chapters:
      - file: book/bibliography
