"""The bundled text and its licences."""
