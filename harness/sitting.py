"""An expert at a packet's page, which Playwright drives."""


def form_of(page, number=1):
    return page.locator(f"form[aria-label='Verdict on proposal {number}']")


def draft(page, decision, number=1, **fields):
    form = form_of(page, number)
    form.locator(f"[name=decision][value={decision}]").check()
    for name, value in fields.items():
        field = form.locator(f"[name={name}]")
        field.select_option(value) if name == "reason" else field.fill(value)
    return form


def press_save(page, expert="lead"):
    sitting = page.locator("#sitting")
    sitting.get_by_label("Your name").fill(expert)
    sitting.get_by_role("button", name="Save verdicts").click()


def save(page, folder, expert="lead"):
    """Presses Save, and moves the download into the folder."""
    with page.expect_download() as download:
        press_save(page, expert)
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def text(locator):
    return " ".join(locator.inner_text().split())
