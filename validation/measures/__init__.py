"""Performance measures. Each is one weighted computation that serves the estimate and its resamples."""
