//! Results as text, JSON, CSV, Markdown, JUnit, PGN, SGF and HTML. They only consume data.
