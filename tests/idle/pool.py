# SPDX-License-Identifier: GPL-2.0
"""A pool of threads beside an idle event loop."""
import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

loop = asyncio.new_event_loop()
threading.Thread(target=loop.run_forever, daemon=True).start()
with ThreadPoolExecutor(4) as pool:
    for _ in sys.stdin:
        asyncio.run_coroutine_threadsafe(asyncio.sleep(0.001), loop).result()
        print(sum(pool.map(sum, [range(100)] * 4)), flush=True)
