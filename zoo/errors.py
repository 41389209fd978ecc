"""What the zoo raises."""


class DatasetError(ValueError):
    """A data set's name, settings or files are wrong."""


class DatasetNotFoundError(DatasetError, FileNotFoundError):
    """A data set's files are not at hand, and could not or may not be downloaded."""
