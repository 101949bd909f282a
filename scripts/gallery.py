"""Takes the gallery's screenshots, after `sheetfit build`: /usr/bin/python3 scripts/gallery.py

It needs LibreOffice with Python bindings and GTK, Xvfb, matchbox-window-manager and ImageMagick.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests/support"))
from uno_server import connect_to_desktop  # noqa: E402

SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product">
<prop oor:name="ooSetupLastVersion"><value>99.0</value></prop></item>
<item oor:path="/org.openoffice.Office.Linguistic/SpellChecking">
<prop oor:name="IsSpellAuto"><value>false</value></prop></item>
</oor:items>"""
# The gallery names each picture as ![template: Sheet](gallery/template.png).
IMAGE_PATTERN = re.compile(r"!\[([\w-]+): ([^]]+)]\((.+?)\)")
CONTENT_CROP = "1366x596+0+147"


def capture_screenshots(desktop):
    for template, sheet, image in IMAGE_PATTERN.findall((ROOT / "docs/gallery.md").read_text()):
        document = desktop.loadComponentFromURL(
            (ROOT / f"output/{template}.xlsx").as_uri(), "_blank", 0, ()
        )
        document.CurrentController.setActiveSheet(document.Sheets.getByName(sheet))
        time.sleep(3)
        crop = ["-crop", CONTENT_CROP, "+repage", "+dither", "-colors", "128"]
        subprocess.run(["import", "-window", "root", *crop, ROOT / "docs" / image], check=True)
        document.close(True)


if __name__ == "__main__":
    os.environ.update(DISPLAY=":87", SAL_USE_VCLPLUGIN="gtk3")
    with ExitStack() as stack:
        profile = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (profile / "user").mkdir()
        (profile / "user/registrymodifications.xcu").write_text(SETTINGS)
        libreoffice = ["--norestore", "--nologo", "--nodefault", "--accept=pipe,name=gallery;urp;"]
        for program in (
            ["Xvfb", ":87", "-screen", "0", "1366x768x24", "-nolisten", "tcp"],
            ["matchbox-window-manager", "-use_titlebar", "no"],
            ["soffice", *libreoffice, f"-env:UserInstallation={profile.as_uri()}"],
        ):
            stack.callback(stack.enter_context(subprocess.Popen(program)).terminate)
            time.sleep(1)
        capture_screenshots(desktop := connect_to_desktop("gallery"))
        desktop.terminate()
