from wildtext.parameters import Parameters


class RobustSettings(Parameters):
    folds: int = 5
