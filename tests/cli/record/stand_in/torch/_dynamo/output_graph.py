"""The stand-in traces no graphs."""


class OutputGraph:
    def call_user_compiler(self, graph):
        raise NotImplementedError
