from tests.collector.payments.conftest import (  # noqa: F401
    app,
    link_lab,
    mturk,
    mturk_lab,
    open_lab,
    prolific,
    prolific_lab,
    run,
    shared_app,
    stand_in,
)
