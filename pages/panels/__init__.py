"""Groups of settings on the Study page. A module here that defines `PANEL` joins it."""
