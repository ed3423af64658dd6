"""The programs that a live report can be written for."""

from typing import Literal, get_args

HostName = Literal["excel", "libreoffice", "office"]
HOSTS: tuple[HostName, ...] = get_args(HostName)
