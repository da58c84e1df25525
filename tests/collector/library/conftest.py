from tests.collector.work.study.conftest import agents, join, open_study, run_folders  # noqa: F401
