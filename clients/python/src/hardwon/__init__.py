"""A memory that stops AI agents making the same mistake twice.

```python
import hardwon

memory = hardwon.open()

@memory.guard
def shell(command: str) -> subprocess.CompletedProcess[str]: ...
```

The types that are not named here are in `hardwon.models`.
"""

from ._memory import AsyncMemory, Memory, open, open_async
from .errors import AccessError, ConflictError, HardwonError, HoldError, InputError, NotFoundError, StoreError
from .models import Advice, Call, Draft, Example, Result, Turn

__all__ = [
    "AccessError",
    "Advice",
    "AsyncMemory",
    "Call",
    "ConflictError",
    "Draft",
    "Example",
    "HardwonError",
    "HoldError",
    "InputError",
    "Memory",
    "NotFoundError",
    "Result",
    "StoreError",
    "Turn",
    "open",
    "open_async",
]
