"""One thin Streamlit page a step. A module here that defines `PAGE` joins the navigation."""
