"""Questions for `outside:NAME`, as files that a person or any model can answer."""

from samehand.routes.packets.exporting import export_packets
from samehand.routes.packets.importing import Imported, import_packets
from samehand.routes.packets.sheets import Sheet, open_sheets, withdraw_packets

__all__ = [
    "Imported",
    "Sheet",
    "export_packets",
    "import_packets",
    "open_sheets",
    "withdraw_packets",
]
