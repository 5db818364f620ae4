"""The city as SciPy matrices, for methods that are fitted in one go. Rows and columns are slots."""

import numpy as np
from scipy.sparse import csr_array

from smartsan.methods.city import City


def visit_matrix(city: City) -> csr_array:
    """People × services: how often each person visited or rated each service."""
    log, rows = city.log, city.log.rows()
    shape = city.people.size, city.services.size
    return csr_array((np.ones(len(rows)), (log.person[rows], log.service[rows])), shape)


def rating_matrix(city: City) -> csr_array:
    """People × services: the current ratings. A rating of 0 is a stored zero."""
    log, rows = city.log, city.log.rating_rows()
    shape = city.people.size, city.services.size
    return csr_array((log.rating[rows], (log.person[rows], log.service[rows])), shape)


def trust_matrix(city: City) -> csr_array:
    """People × people: the trust that the row declared in the column."""
    trusts = city.people.trusts
    edges = [(person, *edge) for person, others in trusts.items() for edge in others.items()]
    person, other, value = np.array(edges).reshape(-1, 3).T
    shape = city.people.size, city.people.size
    return csr_array((value, (person.astype(np.int64), other.astype(np.int64))), shape)
