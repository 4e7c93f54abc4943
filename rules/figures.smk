def figure(key, caption, category, name=None):
    """The outputs of one figure: a PNG for the reports, and a PDF for papers."""
    path = f"<results>/figures/{name or caption}"
    png = report(f"{path}.png", caption=f"captions/{caption}.rst", category=category)
    return {key: png, f"{key}_pdf": f"{path}.pdf"}
