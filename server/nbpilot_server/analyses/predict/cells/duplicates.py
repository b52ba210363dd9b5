data = data[~content.duplicated(keep="last")]
