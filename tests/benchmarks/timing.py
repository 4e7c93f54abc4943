import time


def cpu_seconds(work, *arguments, **options):
    """The result of a call, and the CPU time that it took."""
    start = time.process_time()
    result = work(*arguments, **options)
    return result, time.process_time() - start
