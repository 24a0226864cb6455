schema: 1
stages:
- name: api-server
  apis: [v1]
