CREEK = []
