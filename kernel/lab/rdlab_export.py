"""JupyterLab's Export to HTML, for Go notebooks."""

import json
import subprocess
from typing import Any

from nbconvert.exporters import HTMLExporter
from traitlets import List, Unicode


class PageExporter(HTMLExporter):
    """Pipes a Go notebook through a command, and leaves other notebooks to nbconvert."""

    command = List(Unicode(), help="Takes --title, --dir and --sanitize.").tag(config=True)

    def from_notebook_node(self, nb: Any, resources: Any = None, **options: Any) -> tuple[str, Any]:
        if nb.metadata.get("kernelspec", {}).get("language", "").lower() != "go":
            return super().from_notebook_node(nb, resources, **options)
        resources = self._init_resources(resources)
        about = resources["metadata"]
        flags = [f"--title={about['name']}", f"--dir={about.get('path', '')}", f"--sanitize={self.sanitize_html}"]
        result = subprocess.run(
            [*self.command, *flags], input=json.dumps(nb), capture_output=True, encoding="utf-8", check=False
        )
        if result.returncode != 0:
            raise RuntimeError(result.stderr)
        return result.stdout, resources
