"""Looking things up in the JSON that benchvet prints."""


def metric(benchmark, name):
    return next(metric for metric in benchmark["metrics"] if metric["name"] == name)


def finding(document, rule):
    return next((finding for finding in document["findings"] if finding["id"] == rule), None)
