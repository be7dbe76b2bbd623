"""The few rules of layout that the theme cannot express."""

LAYOUT = """
.stMainBlockContainer {max-width: 74rem; padding: 2rem 2.5rem 3rem}
[data-testid="stBottomBlockContainer"] {max-width: 74rem; padding: .6rem 2.5rem; border-top: 1px solid #d5dbe1}
[data-testid="stHeader"] {background: transparent; pointer-events: none}
[data-testid="stHeader"] button {pointer-events: auto}
[data-testid="stHeaderActionElements"] {display: none}
[data-testid="stCaptionContainer"] {opacity: 1; color: #566270}
:is(a, button, summary):focus-visible,
:is(.stCheckbox, .stRadio) label:has(:focus-visible),
:is(.stTextInput, .stTextArea, .stNumberInput, .stSelectbox, .stMultiSelect, .stDateInput) > div:has(:focus-visible) {
    outline: 2px solid #1c2733 !important; outline-offset: 1px; border-radius: .5rem
}
/* Keeps whatever has the focus clear of the bar at the foot. */
.stMain {scroll-padding-bottom: 5rem}

[data-testid="stSidebarHeader"] {height: 2rem; margin-bottom: 0}
[data-testid="stSidebarUserContent"] {padding-bottom: 1rem}
.st-key-menu, .st-key-menu [data-testid="stVerticalBlock"] {gap: .55rem}
.cl-menu-name {margin: 0 0 .3rem .5rem; font-size: 1.25rem; font-weight: 700; color: #0072B2}
.cl-menu-group {margin: .9rem 0 0 .5rem}
.cl-menu-group, .st-key-menu summary p {font-size: .875rem; font-weight: 600; color: #566270}
.st-key-menu summary {padding-left: .5rem; opacity: 1}
.st-key-menu [data-testid="stPageLink"] p {padding-left: .4rem}
.st-key-menu a[href^="mapping"] p, .st-key-menu a[href*="/mapping"] p {padding-left: 1.3rem}
.stMainBlockContainer h1 {padding: 0 0 1rem}
.stMainBlockContainer .st-key-titled h1 {padding: 0 0 .2rem}
.st-key-menu [data-testid="stExpanderDetails"] {padding: .5rem 0 .3rem}

[class*="st-key-views"] button[aria-checked="true"] p {font-weight: 700}
"""
