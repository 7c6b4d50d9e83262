# A role may call the tools of the roles that it lists.
roles:
  manager: [support, warehouse]
