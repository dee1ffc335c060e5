from .items import Items as Items
from .items import read_items as read_items
from .layout import Layout as Layout
from .records import Records as Records
from .records import read_records as read_records
from .source import open_source as open_source
