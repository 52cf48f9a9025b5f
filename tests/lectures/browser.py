"""What a reader would meet on a built site: its links, and its pages in a browser with no network."""

import json
import os
import queue
import shutil
import subprocess
import threading
from functools import partial
from html.parser import HTMLParser
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--no-proxy-server",
    ),
    *("--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links = set(), set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.ids.update(value for name, value in attrs if name == "id")
        self.links.update(value for name, value in attrs if name in ("href", "src"))


def broken_links(site):
    """Links within the site to a file, or to a place in a page, that is not there."""
    pages = {path.resolve(): Page(path) for path in site.rglob("*.html")}
    broken = []
    for path, page in pages.items():
        for link in (parts for parts in map(urlsplit, page.links) if not parts.scheme):
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            lost = link.fragment and target in pages and unquote(link.fragment) not in pages[target].ids
            if lost or not target.is_file() or not target.is_relative_to(site.resolve()):
                broken.append(f"{path.name}: {link.geturl()}")
    return broken


def survey(site, pages, profile):
    """Serve the site on the loopback address, and return what survey.html reports about the pages."""
    results = queue.Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            results.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

        def translate_path(self, path):
            return (
                str(Path(__file__).with_name("survey.html"))
                if path == "/survey.html"
                else super().translate_path(path)
            )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/survey.html#{','.join(pages)}"
        command = [CHROMIUM, *FLAGS, f"--user-data-dir={profile}", address]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as browser:
            try:
                return results.get(timeout=240)
            finally:
                browser.terminate()
                server.shutdown()
