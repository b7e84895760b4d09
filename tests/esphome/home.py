"""Stands in for Home Assistant, with its client. It runs in ESPHome's environment, starts the node,
and answers each JSON line [METHOD, ARGUMENT...] on its input with one on its output."""

import asyncio
import contextlib
import json
import subprocess
import sys

from aioesphomeapi import APIClient, APIConnectionError, ButtonInfo

PATIENCE = 60


class Home:
    node = None

    async def start(self):
        """Returns the entities."""
        self.node = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr)
        while True:
            self.client = APIClient("127.0.0.1", 6053, None)
            with contextlib.suppress(APIConnectionError):
                await self.client.connect(login=True)
                break
            await asyncio.sleep(0.05)
        entities, actions = await self.client.list_entities_services()
        self.actions = {action.name: action for action in actions}
        self.keys = {entity.name: entity.key for entity in entities}
        self.history = {name: [] for name in self.keys}
        self.changed = asyncio.Event()
        self.unheard = {entity.name for entity in entities if not isinstance(entity, ButtonInfo)}
        self.client.subscribe_states(self._note)
        await self._until(lambda: not self.unheard)
        return {entity.name: entity.to_dict() for entity in entities}

    def _note(self, state):
        [name] = (name for name, key in self.keys.items() if key == state.key)
        if not getattr(state, "missing_state", False):
            self.history[name].append(state.state)
        self.unheard.discard(name)
        self.changed.set()

    async def _until(self, condition):
        while not condition():
            await self.changed.wait()
            self.changed.clear()

    async def stop(self, signal):
        await self.client.disconnect()
        self.node.send_signal(signal)
        self.node.wait()

    async def wait_for(self, name):
        """Returns each entity's states since the last time."""
        await self._until(lambda: self.history[name])
        for _ in range(2):  # the node sends what it has published between two turns of its loop
            await self.client.device_info()
        history, self.history = self.history, {name: [] for name in self.keys}
        return history

    async def press(self, name):
        self.client.button_command(self.keys[name])

    async def switch(self, name, state):
        self.client.light_command(self.keys[name], state=state, transition_length=0)

    async def act(self, name, data):
        """Returns the error, if the action gives one."""
        responds = False if data else None
        reply = await self.client.execute_service(
            self.actions[name], data, return_response=responds
        )
        return reply.error_message if reply and not reply.success else None


async def main():
    home = Home()
    try:
        while line := await asyncio.to_thread(sys.stdin.readline):
            method, *arguments = json.loads(line)
            answer = await asyncio.wait_for(getattr(home, method)(*arguments), PATIENCE)
            print(json.dumps(answer), flush=True)
    finally:
        if home.node:
            home.node.kill()


asyncio.run(main())
