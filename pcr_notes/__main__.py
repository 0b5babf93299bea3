"""`python -m pcr_notes`: calibrate the Tecator spectra, and draw double descent."""

from .views.demo import main

if __name__ == "__main__":
    main()
