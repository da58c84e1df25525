"""How users examine a list (section 4.3.1)."""

import torch
from torch import Tensor

from trainer.settings import UserSettings

PAGE_SIZE = 5  # the cascade's kappa
NEXT_PAGE = 0.95  # alpha 1: the chance of turning a page
PAGE_DISCOUNT = 0.95  # alpha 2


def examine_list(ranks: Tensor, draws: Tensor, user: UserSettings) -> tuple[Tensor, Tensor]:
    """Whether each target is found, and the reward. Uniform `draws` decide on turning pages."""
    found = ranks <= user.list_length
    match user.reward:
        case "linear":
            share = (user.list_length - ranks + 1) / user.list_length
        case "flat":
            share = torch.ones_like(ranks)
        case "ndcg":
            share = 1 / torch.log2(ranks + 1)
        case "cascade":
            pages_turned = torch.floor((ranks - 1) / PAGE_SIZE)
            found &= draws < NEXT_PAGE**pages_turned
            share = PAGE_DISCOUNT**pages_turned
    return found, torch.where(found, user.success_reward * share, user.quit_reward)
