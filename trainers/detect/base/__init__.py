"""What every detector shares: views, the backbone and neck, search, calibration and scoring."""
