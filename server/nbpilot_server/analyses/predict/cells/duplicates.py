copies = data.duplicated(keep="last")
data = data[~copies]
