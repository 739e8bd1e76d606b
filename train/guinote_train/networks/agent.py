"""An actor that is being trained, as an agent."""

import numpy as np
import torch

from guinote_agents.kernels.inference import WINNING
from guinote_agents.policy.agent import OUTPUTS, Policy
from guinote_agents.policy.file import PolicyHeader
from guinote_env import Views
from guinote_env.lowlevel import ACTIONS, Floats
from guinote_train.networks.interface import Arrays, Network


def arrays_from(views: Views, actor: Network) -> Arrays:
    arrays = {"observation": views.observations(), "action_mask": views.action_masks()}
    return arrays | ({"history": views.histories()} if "history" in actor.needs else {})


class NetworkPolicy(Policy):
    def __init__(self, header: PolicyHeader, actor: Network, name: str) -> None:
        """It puts `actor` in evaluation mode, and follows its weights as they change."""
        super().__init__(header, name, 0)
        self.actor = actor.eval()

    @torch.no_grad()
    def logits(self, views: Views) -> Floats:
        seen = {k: torch.from_numpy(v) for k, v in arrays_from(views, self.actor).items()}
        outputs = self.actor(self.actor.encode(seen))
        logits = np.full((len(views), OUTPUTS), np.nan, np.float32)
        logits[:, :ACTIONS] = outputs["logits"].numpy(force=True)
        if "win_logit" in outputs:
            logits[:, WINNING] = outputs["win_logit"].numpy(force=True)
        return logits
