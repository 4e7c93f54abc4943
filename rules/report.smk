REPORT = []
