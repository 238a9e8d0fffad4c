"""Searches of a project's own lines for what looks wrongly billed. The catalogue names each as a `finder`."""
