"""Calls to MTurk's API. Only this module loads boto3."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import boto3
from botocore import exceptions
from botocore.config import Config

from collector.recruiters.base import (
    TIMEOUT_SECONDS,
    Declined,
    OutcomeUnknown,
    PlatformError,
    Throttled,
)
from collector.recruiters.mturk import HitExists


def call(endpoint: str, operation: str, request: Mapping[str, Any]) -> Any:
    try:
        return getattr(_client(endpoint), operation)(**request)
    except exceptions.ClientError as error:
        cause = error.response["Error"]
        if error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
            raise OutcomeUnknown(f"MTurk failed: {cause.get('Message')}") from error
        if error.response.get("TurkErrorCode") == "AWS.MechanicalTurk.HitAlreadyExists":
            raise HitExists(f"MTurk has this HIT already: {cause.get('Message')}") from error
        failure = Throttled if cause.get("Code") == "ThrottlingException" else Declined
        raise failure(f"MTurk refused: {cause.get('Message')}") from error
    except exceptions.HTTPClientError as error:
        raise OutcomeUnknown(f"MTurk did not answer ({type(error).__name__}).") from error
    except exceptions.BotoCoreError as error:
        raise PlatformError(f"MTurk could not be reached: {error}") from error


@cache
def _client(endpoint: str) -> Any:
    # boto3's own retries would repeat a bonus whose reply was lost.
    config = Config(
        retries={"total_max_attempts": 1},
        connect_timeout=TIMEOUT_SECONDS,
        read_timeout=TIMEOUT_SECONDS,
    )
    return boto3.Session().client("mturk", "us-east-1", endpoint_url=endpoint, config=config)
