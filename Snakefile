# The rules come with heldout. This study's settings are in config/config.yaml.
from heldout.study.layout import RULES


include: RULES


workflow.default_target = "publish"
