"""The experiments of the two papers, as published and corrected, beside baselines that learn nothing."""
