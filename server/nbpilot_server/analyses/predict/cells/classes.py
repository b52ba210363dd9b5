class_counts = data[TARGET].value_counts()
class_counts.head(12).to_frame("rows")
